/* unpack FOLDER: unpack the sandbox on standard input, as jm-output does. */
#include "base/buf.h"
#include "base/out.h"
#include "systems/dirac/sandbox.h"

int main(int argc, char **argv)
{
    static char archive[1 << 20];
    size_t size = fread(archive, 1, sizeof archive, stdin);
    struct jm_error err = {0};

    if (argc != 2)
        return JM_USAGE;
    return jm_sandbox_unpack((struct jm_str){archive, size}, argv[1], &err) < 0
               ? (int)jm_say_error(&err)
               : 0;
}
