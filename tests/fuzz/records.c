/* Job records, and get-jdl's dictionaries. What was read can be written, and reads back the same.
 */
#include "../unit/jobs.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct jobs first = {{9, 9}}, second = {{9, 9}, true};

    if (!size || (data[0] != '{' && data[0] != '['))
        return 0;
    read_jobs(&first, (struct jm_str){(const char *)data, size});
    if (first.count) {
        read_jobs(&second, jm_buf_str(&first.records));
        assert(same_jobs(&first, &second));
    }
    release_jobs(&first);
    release_jobs(&second);
    return 0;
}
