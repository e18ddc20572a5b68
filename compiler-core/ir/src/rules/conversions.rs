//! Conversions, packing and unpacking.

rules! {
    exact FToF(A) => A, if has_type_of_result(A);
    exact FToF(FToF(A)) => A, if is_half(A) && has_type_of_result(A);
    exact FToI(FTrunc(A)) => FToI(A);
    exact FToU(FTrunc(A)) => FToU(A);
    exact FToU(FFloor(A)) => FToU(A);
    exact IToF(Select(A, K, M)) => Select(A, IToF(K), IToF(M));
    exact UToF(Select(A, K, M)) => Select(A, UToF(K), UToF(M));
    exact FToI(Select(A, K, M)) => Select(A, FToI(K), FToI(M));
    exact FToU(Select(A, K, M)) => Select(A, FToU(K), FToU(M));
    exact FToF(Select(A, K, M)) => Select(A, FToF(K), FToF(M));

    exact Low32(Pack64(A, B)) => A;
    exact High32(Pack64(A, B)) => B;
    exact Pack64(Low32(A), High32(A)) => A;
    exact BitsToHalf(HalfToBits(A)) => A;
    exact BitsToHalf(And(A, 0xffff)) => BitsToHalf(A);
    exact HalfToBits(BitsToHalf(A)) => And(A, 0xffff);
}
