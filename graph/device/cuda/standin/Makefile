# Builds libcuda.so.1 and selftest in OUT. HEADERS is the folder of cuda.h.
CXXFLAGS = -std=c++17 -O2 -g -fPIC -U_FORTIFY_SOURCE -fcf-protection=none -Wall -Wextra -Wno-unknown-pragmas -isystem $(HEADERS)
DRIVER = $(patsubst %,$(OUT)/%.o,driver launch memory threads)

all: $(OUT)/libcuda.so.1 $(OUT)/selftest

$(OUT)/libcuda.so.1: $(DRIVER) $(OUT)/modules.o
	$(CXX) -shared -Wl,-Bsymbolic -o $@ $^

$(OUT)/selftest: $(DRIVER) $(OUT)/faults.o $(OUT)/selftest.o
	$(CXX) -o $@ $^

$(OUT)/%.o: %.cc $(wildcard *.h) | $(OUT)
	$(CXX) $(CXXFLAGS) -c $< -o $@

$(OUT)/%.o: %.cu hosted.cc $(wildcard *.h ../*.h ../kernels/*.cu*) | $(OUT)
	$(CXX) $(CXXFLAGS) -fno-strict-aliasing -fsanitize=alignment -fsanitize-undefined-trap-on-error -DSOURCE='"$<"' -c hosted.cc -o $@
	objcopy --rename-section .bss=staticShared $@

$(OUT):
	mkdir -p $@
