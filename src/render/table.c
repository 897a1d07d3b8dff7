#include "render/table.h"

#include "sys/text.h"

static void cell_clear(void *data)
{
	Cell *cell = data;

	g_free(cell->text);
	g_free(cell->link);
}

Table *table_new(const char *const *headings)
{
	Table *table = g_new(Table, 1);

	table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	table->has_headings = headings != NULL;
	if (headings)
		table_start_row(table);
	for (; headings && *headings; headings++)
		table_add(table, CELL_LABEL, *headings);
	return table;
}

void table_free(Table *table)
{
	g_ptr_array_unref(table->rows);
	g_free(table);
}

void table_start_row(Table *table)
{
	GArray *row = g_array_new(FALSE, FALSE, sizeof(Cell));

	g_array_set_clear_func(row, cell_clear);
	g_ptr_array_add(table->rows, row);
}

static GArray *last_row(const Table *table)
{
	return table->rows->pdata[table->rows->len - 1];
}

void table_add(Table *table, CellKind kind, const char *text)
{
	Cell cell = {kind, text_clean_line(text ? text : "", 0), NULL};

	g_array_append_val(last_row(table), cell);
}

void table_take(Table *table, CellKind kind, char *text)
{
	table_add(table, kind, text);
	g_free(text);
}

void table_append(Table *table, const char *text)
{
	GArray *row = last_row(table);
	Cell *cell = &g_array_index(row, Cell, row->len - 1);
	g_autofree char *start = cell->text;

	cell->text = g_strconcat(start, text, NULL);
}

void table_link(Table *table, const char *address)
{
	GArray *row = last_row(table);

	g_array_index(row, Cell, row->len - 1).link = g_strdup(address);
}

void table_add_fact(Table *table, const char *label, CellKind kind, const char *value)
{
	if (!value || !*value)
		return;
	table_start_row(table);
	table_add(table, CELL_LABEL, label);
	table_add(table, kind, value);
}

void table_take_fact(Table *table, const char *label, CellKind kind, char *value)
{
	table_add_fact(table, label, kind, value);
	g_free(value);
}

bool table_is_empty(const Table *table)
{
	return table->rows->len == table->has_headings;
}

bool table_column_is_numeric(const Table *table, unsigned column)
{
	if (table_is_empty(table))
		return false;

	const GArray *row = table->rows->pdata[table->has_headings];
	return column < row->len && g_array_index(row, Cell, column).kind == CELL_NUMBER;
}

ShortNames *table_short_names(const Table *table, bool whole)
{
	ShortNames *names = short_names_new(SHORTEN_NAMES);

	for (unsigned r = 0; !whole && r < table->rows->len; r++) {
		const GArray *row = table->rows->pdata[r];

		for (unsigned i = 0; i < row->len; i++)
			if (g_array_index(row, Cell, i).kind == CELL_SYMBOL)
				short_names_add(names, g_array_index(row, Cell, i).text);
	}
	return names;
}
