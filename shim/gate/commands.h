// The gate's larger commands. Each takes the arguments after its name, and returns the exit code.
#pragma once

int run(char **arguments);
int hook(char **arguments);
