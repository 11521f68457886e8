# Tools that .ci/run or a target here installs are found before the system's.
TOOLS := $(CURDIR)/.tools/bin
export PATH := $(TOOLS):$(PATH)

# test/cmd/bench builds with the same flags.
FLAGS := -trimpath -buildvcs=false -ldflags='-s -w'
BUILD := CGO_ENABLED=0 go build $(FLAGS)
BUILD_LAMBDA := GOOS=linux GOARCH=arm64 $(BUILD) -tags lambda.norpc
TEST_PROGRAMS := $(CURDIR)/bin/test/programs
# `make lint` runs vet.
TEST := TEST_PROGRAMS="$(TEST_PROGRAMS)" go test -vet=off -json -timeout 20m
EMULATOR := github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@v0.0.0-20261030222936-bef5c4ba774d
EVENT ?= events/call-read.json
FUZZTIME ?= 30s
STAGE ?= dev
DIST ?= dist
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64 lambda-arm64
RELEASE = foura-mcp-$(shell sed -n 's/^const Number = "\(.*\)"/\1/p' shared/base/version/version.go)

# Any other NAME=value on the command line is a template parameter, so a misspelt one is refused.
GIVEN = $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
PARAMETERS = $(foreach name,$(sort $(filter-out STAGE AWS_% SAM_% FOURA_% GO%,$(GIVEN))),"$(name)=$$$(name)")

.PHONY: help build install deploy destroy dist run test test-long test-programs race lint images invoke docs bench soak fuzz build-McpFunction

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-9s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: need-go ## Build bin/foura-mcp
	@$(BUILD) -o bin/foura-mcp ./cmd/foura-mcp

install: need-go ## Install foura-mcp in GOBIN, by default ~/go/bin
	@CGO_ENABLED=0 go install $(FLAGS) ./cmd/foura-mcp
	@go list -buildvcs=false -f 'Installed {{.Target}}' ./cmd/foura-mcp

deploy: build ## Deploy STAGE=dev to AWS; add template parameters such as Backend=direct
	@bin/foura-mcp deploy --stage "$(STAGE)" $(PARAMETERS)

destroy: build ## Delete STAGE=dev from AWS with its data and secrets, after asking
	@bin/foura-mcp destroy --stage "$(STAGE)" $(PARAMETERS)

dist: $(addprefix archive-,$(PLATFORMS)) ## Write the release archives, the Lambda zip and checksums to dist/
	@cd "$(DIST)" && $$(command -v sha256sum || echo shasum -a 256) $(RELEASE)-* > SHA256SUMS && cat SHA256SUMS

run: build ## Serve on loopback: on FourA if FOURA_API_KEY is set, else on the built-in engine
	@[ -n "$$FOURA_MCP_BACKEND$$FOURA_API_KEY" ] || export FOURA_MCP_BACKEND=direct; exec bin/foura-mcp serve

# These start first, so that the others fill the time that they spend waiting. For that, more packages run than there are cores.
SLOWEST := ./test/e2e/faults ./test/e2e/signin ./shared/fetch/direct/chromium ./test/e2e/clients ./test/e2e/soak \
	./cmd/foura-mcp ./shared/tools ./shared/fetch/direct ./test/e2e/reserved ./test/e2e/manuals ./test/e2e/upgrade ./test/e2e/teams

# These give the server inputs at its real limits, or build the release.
LONG_INPUTS := LargeAPIReply|LargePage|LargeRepliesInARow|BatchOfLargeReplies|EightLargePagesFitTheLambda|TwoHundredPagesFitTheLambda
LONG_BUILDS := MakeDeployAndDestroy|ArchiveWorksOutsideTheCheckout|InstallFromAClone
LONG := '^Test($(LONG_INPUTS)|$(LONG_BUILDS))$$'

test: test-programs ## Run the tests but for test-long's; those that need a missing program are listed as skipped
	@$(TEST) -skip $(LONG) -p $$(($$(getconf _NPROCESSORS_ONLN) + 4)) $(SLOWEST) ./... | go run ./test/cmd/report

test-long: test-programs ## Run the tests of the largest inputs, and of make deploy, dist and install
	@$(TEST) -run $(LONG) ./test/e2e/faults ./cmd/foura-mcp | go run ./test/cmd/report

# Without TEST_PROGRAMS, test/testenv builds these again for each package, with the same flags.
test-programs: need-go
	@go build -buildvcs=false -ldflags='-s -w' -tags lambda.norpc -o "$(TEST_PROGRAMS)/" ./cmd/foura-mcp ./functions/mcp

# These packages test the built programs, which the detector does not watch. Of test/e2e/faults, the timing tests run the server in process.
BLACK_BOX := /test/e2e/(clients|faults|original|reserved|signin|upgrade)$$

race: test-programs ## Run the tests that have the server in their own process under the race detector
	@{ $(TEST) -race -skip $(LONG) $$(go list ./... | grep -Ev '$(BLACK_BOX)'); $(TEST) -race -run '^TestTiming' ./test/e2e/faults; } | go run ./test/cmd/report

lint: ## Check the code and the template
	go build ./...
	go vet ./...
	golangci-lint run
	cfn-lint template.yaml functions/browser/template.yaml

images: need-buildah need-debootstrap need-runc .tools/bin/aws-lambda-rie test-programs ## Build both container images and test them (Linux, as root)
	test/e2e/images/build
	TEST_PROGRAMS="$(TEST_PROGRAMS)" go test -tags images -exec 'unshare --net' -count=1 -v ./test/e2e/images

invoke: .tools/bin/aws-lambda-rie ## Send EVENT=events/NAME.json to the function in AWS's emulator
	@$(BUILD) -tags lambda.norpc -o bin/bootstrap ./functions/mcp
	@go run ./test/cmd/invoke -emulator "$<" -bootstrap bin/bootstrap -env-vars functions/mcp/local-env.json \
		-event "$(firstword $(wildcard events/$(EVENT).json events/$(EVENT)) $(EVENT))"

docs: ## Rewrite docs/tools.md and the expected replies from the code
	go test ./shared/tools ./functions/mcp -run 'TestReference|TestEvents$$' -update

bench: test/e2e/original/node_modules test/cmd/bench/converters/node_modules test/cmd/bench/browsing/node_modules .tools/bin/aws-lambda-rie ## Measure speed and memory, beside the npm package and others (Linux, Node 22+)
	go run ./test/cmd/bench $(BENCH)

soak: ## Make 100,000 mixed calls, 200 renders and 500 sessions, and try the largest inputs and the greediest callers
	FOURA_MCP_SOAK=1 go test -p 1 -count=1 -timeout 30m -run TestSoak -v ./test/e2e/soak ./test/e2e/faults ./test/e2e/reserved ./shared/fetch/direct/chromium

fuzz: ## Fuzz each parser for FUZZTIME (30s)
	@set -e; grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z]+' functions shared | while IFS=': ' read -r file _ name; do \
		echo "$$name"; go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s; done

test/%/node_modules: test/%/package-lock.json
	cd test/$* && npm ci --ignore-scripts --no-audit --no-fund && touch node_modules

.tools/bin/aws-lambda-rie:
	GOBIN="$(TOOLS)" go install $(EMULATOR)

need-%:
	@command -v $* >/dev/null || { echo "This needs the program $*, which is not on PATH." >&2; exit 1; }

archive-%: need-go need-zip
	@set -e; mkdir -p "$(DIST)"; name=$(RELEASE)-$*; out="$$(cd "$(DIST)" && pwd)/$$name"; rm -f "$$out.zip"; \
	work=$$(mktemp -d); trap 'rm -rf "$$work"' EXIT; mkdir "$$work/$$name"; cp LICENSE NOTICE README.md "$$work/$$name"; \
	case $* in \
	lambda-*) $(BUILD_LAMBDA) -o "$$work/$$name/bootstrap" ./functions/mcp ;; \
	*) GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(BUILD) -o "$$work/$$name/" ./cmd/foura-mcp ;; \
	esac; \
	cd "$$work"; chmod -R a+rX "$$name"; \
	case $* in \
	lambda-*) zip -qXj "$$out.zip" "$$name"/* ;; \
	windows-*) zip -qXr "$$out.zip" "$$name" ;; \
	*) COPYFILE_DISABLE=1 tar -czf "$$out.tar.gz" "$$name" ;; \
	esac

# `sam build` calls this.
build-McpFunction:
	$(BUILD_LAMBDA) -o "$(ARTIFACTS_DIR)/bootstrap" ./functions/mcp
