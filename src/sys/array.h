/* Walking an array that is NULL when it is empty. */
#pragma once

/* Just past the last element. C11 does not allow adding anything to NULL, not even 0. */
#define ARRAY_END(array, count) ((count) ? (array) + (count) : (array))
