# share/X is installed as $(pkgdatadir)/X.
EXTRA_DIST += $(shared_files)

install-data-local:
	for file in $(shared_files); do \
	    target="$(DESTDIR)$(pkgdatadir)/$${file#share/}"; \
	    $(MKDIR_P) "$${target%/*}" || exit; \
	    if test -x "$(srcdir)/$$file"; then $(INSTALL_SCRIPT) "$(srcdir)/$$file" "$$target"; \
	    else $(INSTALL_DATA) "$(srcdir)/$$file" "$$target"; fi || exit; \
	done

uninstall-local:
	for file in $(shared_files); do rm -f "$(DESTDIR)$(pkgdatadir)/$${file#share/}"; done
