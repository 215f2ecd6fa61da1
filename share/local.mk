# share/X is installed as $(pkgdatadir)/X.
shared_files += share/examples/README.md share/examples/verdict.c
EXTRA_DIST += $(shared_files) share/completion.bash
completionsdir = $(datadir)/bash-completion/completions

install-data-local:
	for file in $(shared_files); do \
	    target="$(DESTDIR)$(pkgdatadir)/$${file#share/}"; \
	    $(MKDIR_P) "$${target%/*}" || exit; \
	    if test -x "$(srcdir)/$$file"; then $(INSTALL_SCRIPT) "$(srcdir)/$$file" "$$target"; \
	    else $(INSTALL_DATA) "$(srcdir)/$$file" "$$target"; fi || exit; \
	done
	$(MKDIR_P) "$(DESTDIR)$(completionsdir)"
	for program in $(bin_PROGRAMS); do \
	    $(INSTALL_DATA) "$(srcdir)/share/completion.bash" "$(DESTDIR)$(completionsdir)/$$program" || exit; \
	done

# The manual names the default prefix, so that its examples can be pasted as they stand.
install-data-hook:
	for page in $(dist_man_MANS); do \
	    sed 's|/usr/local/share/emd|$(pkgdatadir)|g' "$(srcdir)/$$page" >installed-page && \
	    $(INSTALL_DATA) installed-page "$(DESTDIR)$(mandir)/man$${page##*.}/$${page#man/}" || exit; \
	done; rm -f installed-page

uninstall-local:
	for file in $(shared_files); do rm -f "$(DESTDIR)$(pkgdatadir)/$${file#share/}"; done
	for program in $(bin_PROGRAMS); do rm -f "$(DESTDIR)$(completionsdir)/$$program"; done
	-rmdir "$(DESTDIR)$(pkgdatadir)"/*/ "$(DESTDIR)$(pkgdatadir)"
