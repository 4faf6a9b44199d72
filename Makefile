.PHONY: build test lint generate

build:
	CGO_ENABLED=0 go build -o bin/knowtrace ./cmd/knowtrace

test:
	go test ./...

.PHONY: test-slurm
test-slurm:
	.ci/with-slurm go test -count=1 -tags slurm -run TestSlurm ./cmd/commands

GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

lint:
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run ./...

generate: ptx
	go generate ./...

# CUDA and timings: see docs/gpu.md. The scripts find or install what they need.
.PHONY: install ptx test-gpu gpu-check bench bench-host
CUDA_SCRIPTS = graph/device/cuda/scripts

install:
	@$(CUDA_SCRIPTS)/build

ptx:
	$(CUDA_SCRIPTS)/generate

test-gpu:
	GOLANGCI_LINT='$(GOLANGCI_LINT)' $(CUDA_SCRIPTS)/test

gpu-check:
	@$(CUDA_SCRIPTS)/bundle $(if $(DATA),'$(DATA)')

bench:
	@bench/run $(ARGS)

bench-host:
	@bench/host $(ARGS)

# Opens the HTML reports in headless Chromium, which it installs on Debian. SCREENSHOTS=DIR keeps a picture of each.
.PHONY: test-browser
test-browser:
	@command -v chromium >/dev/null || { sudo=$$([ $$(id -u) = 0 ] || echo sudo); $$sudo apt-get update && $$sudo apt-get install -y --no-install-recommends chromium fonts-liberation; }
	SCREENSHOTS=$(abspath $(SCREENSHOTS)) go test -tags browser -count 1 -run Browser ./cmd/commands

# Compiles the LaTeX that compare writes. On Debian it installs what that needs.
.PHONY: test-latex
test-latex:
	@{ command -v pdflatex && kpsewhich booktabs.sty; } >/dev/null || { sudo=$$([ $$(id -u) = 0 ] || echo sudo); $$sudo apt-get update && $$sudo apt-get install -y --no-install-recommends texlive-latex-recommended; }
	go test -tags latex -count 1 -run LaTeX ./cmd/commands

# Release archives under dist/. TARGETS='linux/amd64 darwin/arm64' builds only those.
.PHONY: dist test-race test-avx512
dist:
	@.ci/dist $(TARGETS)

# The kernel suite with AVX-512, emulated if the processor lacks it. CHECKS='(MatMul|Scan)' picks some.
test-avx512:
	@.ci/test-avx512 '$(CHECKS)'

test-race:
	go test -race -timeout 30m ./...

# The Python package: see docs/python.md. The scripts install what they need. TARGETS works as for dist.
.PHONY: wheel test-python
wheel:
	@.ci/wheel $(TARGETS)

test-python:
	@.ci/test-python $(ARGS)
