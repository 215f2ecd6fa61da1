libparts_la_SOURCES += src/table/choice.c src/table/columns.c src/table/decimal.c \
	src/table/decimal.h src/table/dialect.c src/table/dialect.h src/table/field.c \
	src/table/field.h src/table/format.c src/table/layout.c src/table/piece.c src/table/piece.h \
	src/table/reader.c src/table/rows.c src/table/series.c src/table/setting.c src/table/source.c \
	src/table/source.h src/table/state.h src/table/stretch.c src/table/stretch.h \
	src/table/summary.c src/table/summary.h src/table/table.c src/table/texts.c src/table/writer.c \
	src/table/writing.h
