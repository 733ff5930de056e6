pd-formats(5)

# NAME

pd-formats - other tools' profiles as input

# DESCRIPTION

Besides perf.data and lines (*pd-lines*(5)), every command reads the formats
below. An input's content tells its format, and inputs of different formats may
be named together. Each is read as resolved samples, so *pd-cat* shows what pd
made of it. What a format does not hold, such as a time or a CPU, is missing.
