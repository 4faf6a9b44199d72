// All of the product's kernels, whichever module has them.
#include "../kernels/sm75.cu"
#include "../kernels/sm80.cu"
#include "../kernels/sm90.cu"
