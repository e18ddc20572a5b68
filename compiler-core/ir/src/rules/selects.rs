//! Selects. Those between booleans become logic.

rules! {
    exact Select(ONES, A, B) => A;
    exact Select(0, A, B) => B;
    exact Select(A, B, B) => B;
    exact Select(Not(A), B, C) => Select(A, C, B);
    exact Select(A, Select(A, B, C), D) => Select(A, B, D);
    exact Select(A, B, Select(A, C, D)) => Select(A, B, D);
    exact Select(A, Select(B, C, D), D) => Select(And(A, B), C, D);
    exact Select(A, C, Select(B, C, D)) => Select(Or(A, B), C, D);

    exact Select(A, ONES, B) => Or(A, B), if is_bool(B);
    exact Select(A, B, 0) => And(A, B), if is_bool(B);
    exact Select(A, 0, B) => And(Not(A), B), if is_bool(B);
    exact Select(A, B, ONES) => Or(Not(A), B), if is_bool(B);
    exact Select(A, A, B) => Or(A, B);
    exact Select(A, B, A) => And(A, B);

    exact   Select(IEq(A, B), A, B) => B;
    exact   Select(ILt(A, B), A, B) => IMin(A, B), if is_32_bits(A);
    exact   Select(ILt(A, B), B, A) => IMax(A, B), if is_32_bits(A);
    exact   Select(ULt(A, B), A, B) => UMin(A, B), if is_32_bits(A);
    exact   Select(ULt(A, B), B, A) => UMax(A, B), if is_32_bits(A);
    inexact Select(Once(FLt(A, B)), A, B) => FMin(A, B), if is_not_constant(A) && is_not_constant(B);
    inexact Select(Once(FLt(A, B)), B, A) => FMax(A, B), if is_not_constant(A) && is_not_constant(B);

    exact FMul(Select(A, 1.0, 0.0), Select(B, 1.0, 0.0)) => Select(And(A, B), 1.0, 0.0);
    exact FMax(Select(A, 1.0, 0.0), Select(B, 1.0, 0.0)) => Select(Or(A, B), 1.0, 0.0);
    exact FAdd(FNeg(Select(A, K, M)), N) => Select(A, FAdd(FNeg(K), N), FAdd(FNeg(M), N));
    exact FMul(Select(A, K, M), N) => Select(A, FMul(K, N), FMul(M, N));
    exact And(Select(A, 1, 0), Select(B, 1, 0)) => Select(And(A, B), 1, 0);
    exact Or(Select(A, 1, 0), Select(B, 1, 0)) => Select(Or(A, B), 1, 0);
    exact Shl(Select(A, K, M), N) => Select(A, Shl(K, N), Shl(M, N));
}
