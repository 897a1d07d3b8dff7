#include "report/layout_pass.h"

#include "render/short_name.h"
#include "report/layout.h"

static char *describe_subject(const PassResult *result)
{
	g_autofree char *examined =
		name_shorten(result->caller ? result->caller : result->function);
	g_autofree char *callee = result->callee ? name_shorten(result->callee) : NULL;

	return callee ? g_strdup_printf("%s (inlined into %s)", callee, examined)
		      : g_steal_pointer(&examined);
}

char *pass_summary(const PassResult *result)
{
	static const char *const ran[] = {"", ", which no longer runs on it",
					  ", which did not run on it before"};
	g_autofree char *subject = describe_subject(result);
	bool restores = result->switch_outcome == SWITCH_RESTORES;

	if (!result->pass)
		return g_strdup_printf("No compiler pass is named for %s: %s.", subject,
				       pass_reason(result));
	return g_strdup_printf("The two versions of %s part at the %s pass %s%s%s%s.", subject,
			       result->stage, result->pass, ran[result->ran],
			       restores ? "; the old code comes back with " : "",
			       restores ? result->switch_option : "");
}

static char *describe_switch(const PassResult *result)
{
	static const char *const effects[] = {
		[SWITCH_RESTORES] = "makes the new compiler give the old code",
		[SWITCH_EQUALISES] = "does not bring the old code back, but with it both compilers "
				     "give the same code",
		[SWITCH_FAILS] =
			"does not bring the old code back, and with it the compilers still "
			"differ"};

	if (result->switch_outcome == SWITCH_NONE)
		return g_strdup(result->pass ? "none is known that this compiler takes" : NULL);
	return g_strdup_printf("%s %s", result->switch_option, effects[result->switch_outcome]);
}

static void write_facts(Document *document, const PassResult *result)
{
	g_autoptr(Table) table = table_new(NULL);
	bool one_version = g_strcmp0(result->before.version, result->after.version) == 0;
	bool one_command = g_strcmp0(result->before.command, result->after.command) == 0;

	table_add_fact(table, "File", CELL_CODE, result->file);
	if (result->caller)
		table_add_fact(table, "Note", CELL_PROSE,
			       "One side has inlined every call of the function, so its caller was "
			       "examined.");
	if (result->source_differs && result->pass)
		table_add_fact(table, "Note", CELL_PROSE,
			       "The source changed too, outside the function's body. The pass may "
			       "only be doing as it is told.");
	table_add_fact(table, one_version ? "Compiler" : "Old compiler", CELL_PROSE,
		       result->before.version);
	table_add_fact(table, "New compiler", CELL_PROSE,
		       one_version ? NULL : result->after.version);
	table_add_fact(table, one_command ? "Command" : "Old command", CELL_COMMAND,
		       result->before.command);
	table_add_fact(table, "New command", CELL_COMMAND,
		       one_command ? NULL : result->after.command);
	table_add_fact(table, "Options gone", CELL_CODE, result->options_removed);
	table_add_fact(table, "Options new", CELL_CODE, result->options_added);
	table_add_fact(table, "Its dump", CELL_COMMAND, result->dump_option);
	table_take_fact(table, "Its switch", CELL_PROSE, describe_switch(result));
	if (result->earlier_pass)
		table_take_fact(
			table, "Earlier", CELL_PROSE,
			g_strdup_printf("They differed after %s too, and then agreed again.",
					result->earlier_pass));
	table_add_fact(table, "On one side only", CELL_PROSE, result->one_sided);
	if (table->rows->len)
		document->format->table(document, table);
}

static void write_remarks(Document *document, const PassResult *result)
{
	static const char *const what[][2] = {[REMARK_OPTIMIZED] = {"No longer", "Now"},
					      [REMARK_MISSED] = {"Was missed", "Now missed"},
					      [REMARK_ANALYSIS] = {"Was", "Now"}};
	g_autoptr(Table) table = table_new(NULL);

	if (result->remark_count == 0) {
		document->format->paragraph(document, "No optimisation remark changed.");
		return;
	}
	for (size_t i = 0; i < result->remark_count; i++) {
		const PassRemark *remark = &result->remarks[i];
		GString *text = g_string_new(NULL);

		if (remark->place && *remark->place)
			g_string_printf(text, "%s: ", remark->place);
		g_string_append(text, remark->text ? remark->text : "");
		if (remark->pass && *remark->pass)
			g_string_append_printf(text, " [%s]", remark->pass);
		table_take_fact(table, what[remark->kind][remark->is_new], CELL_PROSE,
				g_string_free(text, FALSE));
	}
	document_take_paragraph(
		document,
		result->more_remarks
			? g_strdup_printf("%zu of the %zu optimisation remarks that changed:",
					  result->remark_count,
					  result->remark_count + result->more_remarks)
			: g_strdup("The optimisation remarks that changed:"));
	document->format->table(document, table);
}

static void write_difference(Document *document, const PassResult *result)
{
	g_autofree char *lead =
		result->pass
			? g_strdup_printf("The same code went into %s on both sides. What came "
					  "out before (-) and after (+) the change:",
					  result->pass)
			: g_strdup_printf("The %s before (-) and after (+) the change:",
					  result->outcome == PASS_SOURCE ? "preprocessed source"
									 : "first dump");

	if (!result->difference)
		return;
	document->format->paragraph(document, lead);
	document->format->diff(document, result->difference);
}

static void write_test_case(Document *document, const PassTestCase *test_case, const char *archive,
			    const RenderOptions *options)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(Table) table = table_new(NULL);

	if (!test_case->exists) {
		g_string_printf(text, "There is no test case: %s.",
				test_case->note ? test_case->note : "none was asked for");
		document->format->paragraph(document, text->str);
		return;
	}
	g_string_printf(text, "The test case has %u lines, preprocessed", test_case->lines);
	if (test_case->reduced_lines)
		g_string_append_printf(text, ", and %u %s%s", test_case->reduced_lines,
				       test_case->reducer
					       ? "as reduced by "
					       : "without what the function does not use",
				       test_case->reducer ? test_case->reducer : "");
	if (test_case->note)
		g_string_append_printf(
			text, test_case->reduced_lines ? " (%s)" : ", and is not reduced: %s",
			test_case->note);
	g_string_append(text, ". It shows the same difference in code, not a proved slowdown.");
	document->format->paragraph(document, text->str);
	table_add_fact(table, "Test case", CELL_CODE, archive);
	if (archive && g_uri_is_valid(archive, G_URI_FLAGS_NONE, NULL))
		table_link(table, archive);
	else
		layout_link_file(table, archive, options);
	table_add_fact(table, "Unpack, then", CELL_COMMAND,
		       "sh test-case/run.sh OLD_COMPILER NEW_COMPILER");
	document->format->table(document, table);
	if (!test_case->reduced)
		return;

	/* Each line as context, or a leading minus would be coloured as a removal. */
	g_autoptr(GString) source = g_string_new(test_case->reduced);
	g_string_replace(g_string_prepend_c(source, ' '), "\n", "\n ", 0);
	document_fold(document, "The reduced test case");
	document->format->diff(document, g_strchomp(source->str));
	document_fold_end(document);
}

void layout_pass(Document *document, const PassResult *result, const char *archive,
		 const RenderOptions *options)
{
	write_facts(document, result);
	if (result->outcome == PASS_UNKNOWN || result->outcome == PASS_SAME_CODE)
		return;
	write_remarks(document, result);
	write_difference(document, result);
	write_test_case(document, &result->test_case, archive, options);
}
