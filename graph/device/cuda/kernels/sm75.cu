// The module that every card loads.
#include "attention.cu"
#include "fused.cu"
#include "muon.cu"
#include "recurrent.cu"
#include "scan.cu"
#include "scatter.cu"
#include "update.cu"
