//! Logic, on booleans and on integers; shifts and bit fields.

rules! {
    exact Not(Not(A)) => A;

    exact And(A, A) => A;
    exact And(A, 0) => 0;
    exact And(A, ONES) => A;
    exact And(Not(A), A) => 0;
    exact And(And(A, K), M) => And(A, And(K, M));
    exact And(And(A, B), B) => And(A, B);
    exact And(Or(A, B), B) => B;
    exact And(Or(Not(A), B), A) => And(A, B);
    exact And(Not(A), Not(B)) => Not(Or(A, B));
    exact And(A, K) => A, if lies_within(A, K);
    exact And(A, K) => 0, if lies_outside(A, K);
    exact And(Or(A, B), K) => And(A, K), if lies_outside(B, K);

    exact Or(A, A) => A;
    exact Or(A, 0) => A;
    exact Or(A, ONES) => ONES;
    exact Or(Not(A), A) => ONES;
    exact Or(Or(A, K), M) => Or(A, Or(K, M));
    exact Or(Or(A, B), B) => Or(A, B);
    exact Or(And(A, B), B) => B;
    exact Or(And(Not(A), B), A) => Or(A, B);
    exact Or(Not(A), Not(B)) => Not(And(A, B));
    exact Or(And(A, K), And(A, M)) => And(A, Or(K, M));
    exact Or(And(A, K), And(B, M)) => BitSelect(K, A, B), if is_32_bits(A) && are_complements(K, M);
    exact Or(And(A, B), And(Not(A), C)) => BitSelect(A, B, C), if is_32_bits(A);

    exact Xor(A, A) => 0;
    exact Xor(A, 0) => A;
    exact Xor(A, ONES) => Not(A);
    exact Xor(Xor(A, K), M) => Xor(A, Xor(K, M));
    exact Xor(Xor(A, B), B) => A;

    exact Shl(A, 0) => A;
    exact UShr(A, 0) => A;
    exact IShr(A, 0) => A;
    exact Shl(0, A) => 0;
    exact UShr(0, A) => 0;
    exact IShr(0, A) => 0;
    exact Shl(A, And(B, K)) => Shl(A, B), if is_32_bits(A) && keeps_count(K);
    exact UShr(A, And(B, K)) => UShr(A, B), if is_32_bits(A) && keeps_count(K);
    exact IShr(A, And(B, K)) => IShr(A, B), if is_32_bits(A) && keeps_count(K);
    exact Shl(Shl(A, K), M) => Shl(A, IAdd(K, M)), if sum_is_count(K, M);
    exact UShr(UShr(A, K), M) => UShr(A, IAdd(K, M)), if sum_is_count(K, M);
    exact IShr(IShr(A, K), M) => IShr(A, IAdd(K, M)), if sum_is_count(K, M);
    exact Shl(UShr(A, K), K) => And(A, Shl(ONES, K));
    exact UShr(Shl(A, K), K) => And(A, UShr(ONES, K));
    exact UShr(A, K) => 0, if fits_in_bits(A, K);

    exact And(UShr(A, K), M) => UBitField(A, K, BitCount(M)), if is_low_mask(M);
    exact And(UBitField(A, K, N), M) => UBitField(A, K, UMin(N, BitCount(M))), if is_low_mask(M) && is_count(N);
    exact IShr(Shl(A, K), M) => IBitField(A, ISub(M, K), ISub(32, M)), if is_32_bits(A) && is_count(M) && is_at_most(K, M);
    exact UBitField(A, B, 0) => 0;
    exact IBitField(A, B, 0) => 0;
    exact UBitField(A, 0, K) => And(A, Not(Shl(ONES, K)));
    exact IBitField(IBitField(A, B, K), 0, K) => IBitField(A, B, K);
    exact BitSelect(0, A, B) => B;
    exact BitSelect(ONES, A, B) => A;
    exact BitSelect(A, B, B) => B;
    exact BitSelect(A, B, 0) => And(A, B);
    exact BitSelect(K, 0, A) => And(A, Not(K));
    exact BitReverse(BitReverse(A)) => A;
}
