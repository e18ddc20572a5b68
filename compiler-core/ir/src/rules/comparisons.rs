//! Comparisons. Those of floats keep their answer for NaN, except where a rule is marked.

rules! {
    exact IEq(A, A) => ONES;
    exact ILt(A, A) => 0;
    exact ULt(A, A) => 0;
    exact ULt(A, 0) => 0;
    exact ULt(0, A) => Not(IEq(A, 0));
    exact ULt(A, 1) => IEq(A, 0);
    exact ULt(A, K) => ONES, if is_below(A, K);
    exact ULt(K, A) => 0, if is_at_most(A, K);
    exact ILt(A, K) => ONES, if has_no_sign(K) && is_below(A, K);
    exact ILt(K, IMin(A, M)) => 0, if has_no_sign(K) && is_at_most(M, K);
    exact ILt(A, 0) => 0, if has_no_sign(A);
    exact IEq(A, K) => 0, if is_below(A, K);
    exact IEq(IAdd(A, K), M) => IEq(A, ISub(M, K));
    exact IEq(ISub(A, B), 0) => IEq(A, B);
    exact IEq(Xor(A, B), 0) => IEq(A, B);

    exact   FLt(A, A) => 0;
    exact   FLessOrGreater(A, A) => 0;
    exact   FLt(FNeg(A), FNeg(B)) => FLt(B, A);
    exact   FLe(FNeg(A), FNeg(B)) => FLe(B, A);
    exact   FEq(FNeg(A), K) => FEq(A, FNeg(K));
    exact   FEq(FAbs(A), 0.0) => FEq(A, 0.0);
    inexact FLt(Once(FAdd(A, K)), M) => FLt(A, FAdd(FNeg(K), M));
    inexact FLt(M, Once(FAdd(A, K))) => FLt(FAdd(FNeg(K), M), A);
    inexact FLt(A, 0.0) => 0, if is_not_negative(A);

    // Two values against one limit.
    exact   Or(Once(FLt(A, B)), Once(FLt(A, C))) => FLt(A, FMax(B, C));
    exact   Or(Once(FLe(A, B)), Once(FLe(A, C))) => FLe(A, FMax(B, C));
    exact   Or(Once(FLt(B, A)), Once(FLt(C, A))) => FLt(FMin(B, C), A);
    exact   Or(Once(FLe(B, A)), Once(FLe(C, A))) => FLe(FMin(B, C), A);
    inexact And(Once(FLt(A, B)), Once(FLt(A, C))) => FLt(A, FMin(B, C));
    inexact And(Once(FLe(A, B)), Once(FLe(A, C))) => FLe(A, FMin(B, C));
    inexact And(Once(FLt(B, A)), Once(FLt(C, A))) => FLt(FMax(B, C), A);
    inexact And(Once(FLe(B, A)), Once(FLe(C, A))) => FLe(FMax(B, C), A);

    // Booleans that were turned into numbers, and are now tested again.
    exact IEq(Select(A, K, M), N) => Select(A, IEq(K, N), IEq(M, N));
    exact FEq(Select(A, K, M), N) => Select(A, FEq(K, N), FEq(M, N));
    exact FLessOrGreater(Select(A, K, M), N) => Select(A, FLessOrGreater(K, N), FLessOrGreater(M, N));
    exact ILt(Select(A, K, M), N) => Select(A, ILt(K, N), ILt(M, N));
    exact ILt(N, Select(A, K, M)) => Select(A, ILt(N, K), ILt(N, M));
    exact FLt(Select(A, K, M), N) => Select(A, FLt(K, N), FLt(M, N));
    exact FLt(N, Select(A, K, M)) => Select(A, FLt(N, K), FLt(N, M));
    exact FLe(Select(A, K, M), N) => Select(A, FLe(K, N), FLe(M, N));
    exact FLe(N, Select(A, K, M)) => Select(A, FLe(N, K), FLe(N, M));
}
