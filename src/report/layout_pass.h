/* The compiler pass at which a function's versions part, and its test case, in words. */
#pragma once

#include "passes/result.h"
#include "render/document.h"
#include "report/render.h"

/* A sentence or two. */
char *pass_summary(const PassResult *result);

/* The evidence for that. `archive` is where the reader finds the test case, if anywhere. */
void layout_pass(Document *document, const PassResult *result, const char *archive,
		 const RenderOptions *options);
