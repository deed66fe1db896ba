/* Run a fuzz target once on each file that is named, with no need for libFuzzer. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    static uint8_t data[1 << 20];

    assert(argc > 1);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        assert(file);
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
        fclose(file);
    }
    return 0;
}
