//! Float arithmetic.

rules! {
    exact   FNeg(FNeg(A)) => A;
    exact   FAbs(FNeg(A)) => FAbs(A);
    exact   FAbs(FAbs(A)) => FAbs(A);
    inexact FAbs(A) => A, if is_not_negative(A);

    exact   FAdd(A, MINUS_ZERO) => A;
    inexact FAdd(A, 0.0) => A;
    inexact FAdd(FNeg(A), A) => 0.0;
    inexact FAdd(FAdd(A, B), FNeg(A)) => B;
    inexact FAdd(FAdd(FNeg(A), B), A) => B;
    inexact FAdd(FAdd(A, K), M) => FAdd(A, FAdd(K, M));
    inexact FAdd(FNeg(FAdd(A, K)), M) => FAdd(FNeg(A), FAdd(FNeg(K), M));
    inexact FAdd(FNeg(FFloor(A)), A) => FFract(A);
    inexact FAdd(Once(FMul(A, B)), Once(FMul(A, C))) => FMul(FAdd(B, C), A);

    exact   FMul(A, 1.0) => A;
    exact   FMul(A, MINUS_ONE) => FNeg(A);
    inexact FMul(A, 0.0) => 0.0;
    inexact FMul(A, MINUS_ZERO) => 0.0;
    exact   FMul(FAbs(A), FAbs(A)) => FMul(A, A);
    inexact FMul(FMul(A, K), M) => FMul(A, FMul(K, M)), if product_is_normal(K, M);
    // Negation moves outwards, so that products that differ only in sign are one value.
    exact   FMul(FNeg(A), K) => FMul(A, FNeg(K));
    exact   FMul(FNeg(A), B) => FNeg(FMul(A, B));
    // The back end fuses these again, once the other rules have seen the parts.
    inexact FMulAdd(A, B, C) => FAdd(FMul(A, B), C);
    exact   FMulAdd(A, 1.0, B) => FAdd(A, B);
    exact   FMulZero(A, 0.0) => 0.0;
    inexact FMulZero(A, K) => FMul(A, K);
    exact   FLdexp(A, 0) => A;

    exact   FMin(A, A) => A;
    exact   FMax(A, A) => A;
    exact   FMin(FMin(A, B), B) => FMin(A, B);
    exact   FMax(FMax(A, B), B) => FMax(A, B);
    exact   FMin(FMin(A, K), M) => FMin(A, FMin(K, M));
    exact   FMax(FMax(A, K), M) => FMax(A, FMax(K, M));
    exact   FMax(FNeg(A), A) => FAbs(A);
    exact   FMin(FMax(A, 0.0), 1.0) => FSaturate(A);
    inexact FMax(FMin(A, 1.0), 0.0) => FSaturate(A);
    inexact FMax(A, 0.0) => A, if is_not_negative(A);
    inexact FMin(A, 1.0) => A, if is_at_most_one(A);
    inexact FMax(A, 0.0) => FSaturate(A), if is_at_most_one(A);
    inexact FMin(A, 1.0) => FSaturate(A), if is_not_negative(A);
    exact   FSaturate(FSaturate(A)) => FSaturate(A);
    exact   FSaturate(FMax(A, 0.0)) => FSaturate(A);
    inexact FSaturate(FMin(A, 1.0)) => FSaturate(A);
    inexact FSaturate(A) => A, if is_not_negative(A) && is_at_most_one(A);

    inexact FRcp(FRcp(A)) => A;
    inexact FRcp(FSqrt(A)) => FRsq(A);
    inexact FRcp(FRsq(A)) => FSqrt(A);
    inexact FMul(FSqrt(A), FSqrt(A)) => FAbs(A);
    inexact FSqrt(FMul(A, A)) => FAbs(A);

    // Powers, which arrive as exponentials of logarithms.
    inexact FExp2(FLog2(A)) => A;
    inexact FLog2(FExp2(A)) => A;
    inexact FExp2(FNeg(FLog2(A))) => FRcp(A);
    inexact FExp2(FMul(FLog2(A), MINUS_HALF)) => FRsq(A);
    inexact FExp2(FMul(FLog2(A), 0.5)) => FSqrt(A);
    inexact FExp2(FMul(FLog2(A), 2.0)) => FMul(A, A);
    inexact FExp2(FMul(FLog2(A), 3.0)) => FMul(FMul(A, A), A);
    inexact FExp2(FMul(FLog2(A), 4.0)) => FMul(FMul(A, A), FMul(A, A));
    inexact FExp2(FMul(FLog2(A), 5.0)) => FMul(FMul(FMul(A, A), FMul(A, A)), A);
    inexact FExp2(FMul(FLog2(A), 6.0)) => FMul(FMul(FMul(A, A), FMul(A, A)), FMul(A, A));
    inexact FExp2(FMul(FLog2(A), 8.0)) => FMul(FMul(FMul(A, A), FMul(A, A)), FMul(FMul(A, A), FMul(A, A)));
    inexact FRcp(FExp2(A)) => FExp2(FNeg(A));
    inexact FSqrt(FExp2(A)) => FExp2(FMul(A, 0.5));
    inexact FLog2(FRcp(A)) => FNeg(FLog2(A));
    inexact FLog2(FSqrt(A)) => FMul(FLog2(A), 0.5);

    exact   FFloor(FFloor(A)) => FFloor(A);
    exact   FTrunc(FFloor(A)) => FFloor(A);
    exact   FRoundEven(FFloor(A)) => FFloor(A);
    exact   FRoundEven(FRoundEven(A)) => FRoundEven(A);
    exact   FFract(FFract(A)) => FFract(A);
}
