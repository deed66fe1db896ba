/* Scripts with #SBATCH lines. */
#include "systems/slurm/sbatch.h"
#include "script.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_language(&jm_sbatch_language, (struct jm_str){(const char *)data, size});
    return 0;
}
