#include "go_asm.h"
#include "textflag.h"

#define SPREAD(value, X) \
	MOVSS  value, X; \
	SHUFPS $0, X, X

// FOUR converts four values. MAXPS gives its source for a NaN, which so becomes the lower limit.
#define FOUR(from, X) \
	MOVUPS    from, X; \
	MULPS     X2, X; \
	MAXPS     X3, X; \
	MINPS     X4, X; \
	CVTTPS2PL X, X

// EIGHT stores the values from place AX on.
#define EIGHT \
	FOUR((SI)(AX*4), X0); \
	FOUR(16(SI)(AX*4), X1); \
	PACKSSLW X1, X0; \
	MOVOU    X0, (DI)(AX*2)

// func storeFixed(row *[Count]int16, x *values)
// It needs only SSE2, which every amd64 has.
TEXT ·storeFixed(SB), NOSPLIT, $0-16
	MOVQ row+0(FP), DI
	MOVQ x+8(FP), SI
	SPREAD($1024.0, X2) // 1 / HistoryUnit
	SPREAD($-32767.0, X3)
	SPREAD($32767.0, X4)
	XORQ AX, AX

next:
	EIGHT
	ADDQ $8, AX
	CMPQ AX, $(const_Count-8)
	JLT  next

	// The last eight may overlap those before.
	MOVQ $(const_Count-8), AX
	EIGHT
	RET
