/* Setting up a filter's process, whatever its caller left it with. */
#ifndef CLI_PROCESS_H
#define CLI_PROCESS_H

/* Call this first, with argv untouched: in a pipeline it may start the program `name` again. */
void process_prepare(const char *name, char **argv);

#endif
