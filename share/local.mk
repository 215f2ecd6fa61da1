# share/X is installed as $(pkgdatadir)/X.
shared_files = share/circuits/modulated.circuit share/circuits/nine-cells.circuit \
	share/circuits/study.circuit share/circuits/triphasic.circuit share/examples/README.md \
	share/examples/co2.csv share/examples/criteria.c share/examples/experiment.awk \
	share/examples/flu.csv share/examples/lung.csv share/examples/menarche.csv \
	share/examples/pelts.csv share/examples/pelts.model share/examples/puromycin.csv \
	share/examples/rivers.csv share/examples/sir-with-bed.model share/examples/sir.model \
	share/examples/theoph.csv share/examples/theoph.model share/examples/verdict.c \
	share/examples/warpbreaks.csv share/figures/blackbody-calibration.sh \
	share/figures/blackbody-criteria.sh share/figures/blackbody-fits.sh share/figures/make-figures \
	share/figures/pyloric-calibration.sh share/figures/pyloric-noises.sh \
	share/figures/pyloric-paths.sh share/figures/pyloric-quantiles.sh \
	share/figures/pyloric-risks.sh share/figures/pyloric-sample-size.sh \
	share/figures/pyloric-traces.sh share/figures/supplement.sh share/gnuplot/calibration.gp \
	share/gnuplot/curves.gp share/gnuplot/grid.gp share/gnuplot/intervals.gp \
	share/gnuplot/raster.gp share/gnuplot/style.gp share/gnuplot/text.gp share/gnuplot/traces.gp \
	share/gnuplot/wiring.gp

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

# So that the filters find their scripts before they are installed.
noinst_DATA = gnuplot-scripts
CLEANFILES += gnuplot-scripts
gnuplot-scripts:
	$(AM_V_GEN)ln -sfn "$(abs_srcdir)/share/gnuplot" $@

# The paper's figures, in figures/. TYPE may be pdf, svg or png.
TYPE = pdf
make_figures = $(MKDIR_P) figures && cd figures && \
	PATH="$(abs_builddir):$$PATH" "$(abs_srcdir)/share/figures/make-figures" $(TYPE)

.PHONY: figures figures-all
figures: all
	$(AM_V_at)$(make_figures)
figures-all: figures
	$(AM_V_at)$(make_figures) supplement
clean-local:
	rm -rf figures
