/* Scripts with #BSUB lines. */
#include "systems/lsf/bsub.h"
#include "script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_language(&jm_bsub_language, (struct jm_str){(const char *)data, size});
    return 0;
}
