//! Integer arithmetic. Constant terms move outwards, where they meet each other or become an access's offset.

rules! {
    exact IAdd(A, 0) => A;
    exact IAdd(IAdd(A, K), M) => IAdd(A, IAdd(K, M));
    exact IAdd(Once(IAdd(A, K)), B) => IAdd(IAdd(A, B), K), if is_32_bits(A);
    exact IAdd(ISub(K, A), M) => ISub(IAdd(K, M), A);
    exact IAdd(ISub(0, A), B) => ISub(B, A);
    exact IAdd(ISub(A, B), B) => A;

    exact ISub(A, A) => 0;
    exact ISub(A, K) => IAdd(A, ISub(0, K));
    exact ISub(IAdd(A, B), B) => A;
    exact ISub(A, IAdd(A, B)) => ISub(0, B);
    exact ISub(A, ISub(A, B)) => B;
    exact ISub(A, ISub(0, B)) => IAdd(A, B);
    exact ISub(0, ISub(A, B)) => ISub(B, A);
    exact ISub(K, IAdd(A, M)) => ISub(ISub(K, M), A);

    exact IMul(A, 0) => 0;
    exact IMul(A, ONES) => ISub(0, A);
    exact IMul(IMul(A, K), M) => IMul(A, IMul(K, M));
    exact IMul(Shl(A, K), M) => IMul(A, Shl(M, K));
    exact IMul(A, K) => Shl(A, FindLowestOne(K)), if is_power_of_two(K);
    exact IMul(IAdd(A, K), M) => IAdd(IMul(A, M), IMul(K, M));
    exact Shl(IAdd(A, K), M) => IAdd(Shl(A, M), Shl(K, M)), if is_32_bits(A);
    exact Shl(IMul(A, K), M) => IMul(A, Shl(K, M));
    exact UMulHigh(A, 0) => 0;
    exact UMulHigh(A, 1) => 0;

    exact UDiv(0, A) => 0;
    exact URem(0, A) => 0;
    exact IDiv(0, A) => 0;
    exact IRem(0, A) => 0;
    exact UDiv(A, K) => UShr(A, FindLowestOne(K)), if is_power_of_two(K);
    exact URem(A, K) => And(A, IAdd(K, ONES)), if is_power_of_two(K);
    exact UDiv(A, K) => 0, if is_below(A, K);
    exact URem(A, K) => A, if is_below(A, K);
    exact IDiv(A, 1) => A;
    exact IDiv(A, ONES) => ISub(0, A);
    exact IRem(A, 1) => 0;
    exact IRem(A, ONES) => 0;
    exact IDiv(A, B) => UDiv(A, B), if has_no_sign(B) && has_no_sign(A);
    exact IRem(A, B) => URem(A, B), if has_no_sign(B) && has_no_sign(A);

    exact IMin(A, A) => A;
    exact IMax(A, A) => A;
    exact UMin(A, A) => A;
    exact UMax(A, A) => A;
    exact UMin(A, 0) => 0;
    exact UMax(A, 0) => A;
    exact IMin(IMin(A, K), M) => IMin(A, IMin(K, M));
    exact IMax(IMax(A, K), M) => IMax(A, IMax(K, M));
    exact UMin(A, K) => A, if is_at_most(A, K);
    exact UMin(UMin(A, K), M) => UMin(A, UMin(K, M));
    exact UMax(UMax(A, K), M) => UMax(A, UMax(K, M));
    exact IMin(A, K) => A, if has_no_sign(K) && is_at_most(A, K);
    exact IMax(A, 0) => A, if has_no_sign(A);
}
