# `make` leaves the program here, also under the names of the two labs' programs, whose arguments it then takes.

PREFIX ?= /usr/local
CARGO ?= cargo
BUILT := $(or $(CARGO_TARGET_DIR),target)/release/raykiln
SHARE := $(DESTDIR)$(PREFIX)/share

.PHONY: all test install clean

all:
	$(CARGO) build --locked --release
	for name in raykiln cs510 phong; do ln -sf "$(BUILT)" $$name; done

test:
	$(CARGO) test --workspace

# It builds nothing, so that it can run as root.
install:
	mkdir -p "$(DESTDIR)$(PREFIX)/bin" "$(SHARE)/man/man1" "$(SHARE)/bash-completion/completions" \
		"$(SHARE)/zsh/site-functions" "$(SHARE)/fish/vendor_completions.d"
	install "$(BUILT)" "$(DESTDIR)$(PREFIX)/bin"
	"$(BUILT)" man > "$(SHARE)/man/man1/raykiln.1"
	"$(BUILT)" completions bash > "$(SHARE)/bash-completion/completions/raykiln"
	"$(BUILT)" completions zsh > "$(SHARE)/zsh/site-functions/_raykiln"
	"$(BUILT)" completions fish > "$(SHARE)/fish/vendor_completions.d/raykiln.fish"

clean:
	$(CARGO) clean
	rm -f raykiln cs510 phong
