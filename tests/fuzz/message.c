#include "fuzz/fuzz.h"
#include "mail/extract.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_strfreev(mail_extract_manifests((const char *)data, size, NULL));
	return 0;
}
