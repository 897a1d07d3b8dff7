/* Where the state folder keeps the payload with an identity. */
#pragma once

/* What a board receives. */
char *kept_payload_files(const char *state, const char *identity);

/* Its code map. */
char *kept_payload_map(const char *state, const char *identity);
