/*
 * An interpreter: compiles a program in a small Forth to byte code and runs it.
 * Its profile is a dispatch loop and the hash table that serves as the program's memory.
 */
#include "suite.h"

#include <string.h>

enum { MAX_CODE = 4096, MAX_DEPTH = 1024, MAX_WORDS = 128, MAX_NAME = 32, BUCKETS = 1 << 14 };

/* clang-format off */
typedef enum {
	ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, LESS, EQUAL,
	DUP, DROP, SWAP, OVER, FETCH, STORE, PRINT, RETURN,
	PUSH, CALL, JUMP, JUMP_IF_ZERO,
} Operation;

static const char *const primitives[PUSH] = {
	"+", "-", "*", "/", "mod", "<", "=",
	"dup", "drop", "swap", "over", "@", "!", ".", ";",
};
/* clang-format on */

typedef struct {
	Operation operation;
	int64_t operand;
} Instruction;

typedef struct {
	int64_t items[MAX_DEPTH];
	int depth;
} Stack;

typedef struct Cell {
	struct Cell *next;
	int64_t address, value;
} Cell;

static Instruction code[MAX_CODE];
static int code_size, word_count;
static struct {
	char name[MAX_NAME];
	int start;
} words[MAX_WORDS];

static void push(Stack *stack, int64_t value)
{
	if (stack->depth == MAX_DEPTH)
		give_up("stack overflow");
	stack->items[stack->depth++] = value;
}

static int64_t pop(Stack *stack)
{
	if (!stack->depth)
		give_up("stack underflow");
	return stack->items[--stack->depth];
}

static __attribute__((noinline)) Cell *find_cell(int64_t address)
{
	static Cell *buckets[BUCKETS];
	Cell **link = &buckets[((uint64_t)address * 0x9e3779b97f4a7c15U >> 32) % BUCKETS];
	while (*link && (*link)->address != address)
		link = &(*link)->next;
	if (!*link) {
		*link = allocate(0, sizeof(Cell));
		(*link)->address = address;
	}
	return *link;
}

static int emit(Operation operation, int64_t operand)
{
	if (code_size == MAX_CODE - 1)
		give_up("the program is too long");
	code[code_size] = (Instruction){operation, operand};
	return code_size++;
}

static int compile_word(const char *token)
{
	for (int i = 0; i < PUSH; i++)
		if (strcmp(token, primitives[i]) == 0)
			return emit(i, 0);
	for (int i = 0; i < word_count; i++)
		if (strcmp(token, words[i].name) == 0)
			return emit(CALL, words[i].start);
	char *end;
	int64_t number = strtoll(token, &end, 10);
	if (*end)
		give_up("unknown word");
	return emit(PUSH, number);
}

static void compile(FILE *input)
{
	static Stack open;
	char token[MAX_NAME];
	while (fscanf(input, "%31s", token) == 1) {
		if (strcmp(token, "(") == 0) {
			if (fscanf(input, "%*[^)])") == EOF)
				give_up("a comment has no end");
		} else if (strcmp(token, ":") == 0) {
			if (word_count == MAX_WORDS ||
			    fscanf(input, "%31s", words[word_count].name) != 1)
				give_up("bad definition");
			words[word_count++].start = code_size;
		} else if (strcmp(token, "if") == 0 || strcmp(token, "while") == 0) {
			push(&open, emit(JUMP_IF_ZERO, 0));
		} else if (strcmp(token, "else") == 0) {
			code[pop(&open)].operand = code_size + 1;
			push(&open, emit(JUMP, 0));
		} else if (strcmp(token, "then") == 0) {
			code[pop(&open)].operand = code_size;
		} else if (strcmp(token, "begin") == 0) {
			push(&open, code_size);
		} else if (strcmp(token, "repeat") == 0) {
			code[pop(&open)].operand = code_size + 1;
			emit(JUMP, pop(&open));
		} else {
			compile_word(token);
		}
	}
	emit(RETURN, 0);
}

static __attribute__((noinline)) void calculate(Stack *data, Operation operation)
{
	int64_t right = pop(data), left = pop(data);
	if ((operation == DIVIDE || operation == MODULO) && right == 0)
		give_up("division by zero");
	switch (operation) {
	case ADD:
		push(data, left + right);
		break;
	case SUBTRACT:
		push(data, left - right);
		break;
	case MULTIPLY:
		push(data, left * right);
		break;
	case DIVIDE:
		push(data, left / right);
		break;
	case MODULO:
		push(data, left % right);
		break;
	default:
		push(data, operation == LESS ? left < right : left == right);
	}
}

static __attribute__((noinline)) void interpret(int64_t next)
{
	static Stack data, returns;
	for (;;) {
		Instruction instruction = code[next++];
		int64_t top, below;
		switch (instruction.operation) {
		case DUP:
			push(&data, top = pop(&data));
			push(&data, top);
			break;
		case DROP:
			pop(&data);
			break;
		case SWAP:
		case OVER:
			top = pop(&data);
			below = pop(&data);
			if (instruction.operation == OVER)
				push(&data, below);
			push(&data, top);
			push(&data, below);
			break;
		case FETCH:
			push(&data, find_cell(pop(&data))->value);
			break;
		case STORE:
			top = pop(&data);
			find_cell(top)->value = pop(&data);
			break;
		case PRINT:
			printf("%lld\n", (long long)pop(&data));
			break;
		case RETURN:
			if (!returns.depth)
				return;
			next = pop(&returns);
			break;
		case PUSH:
			push(&data, instruction.operand);
			break;
		case CALL:
			push(&returns, next);
			next = instruction.operand;
			break;
		case JUMP:
		case JUMP_IF_ZERO:
			if (instruction.operation == JUMP || !pop(&data))
				next = instruction.operand;
			break;
		default:
			calculate(&data, instruction.operation);
		}
	}
}

/* The last word that is defined is the one that runs. */
int main(int argc, char **argv)
{
	compile(open_input(argc, argv));
	if (!word_count)
		give_up("the program defines nothing");
	interpret(words[word_count - 1].start);
	return 0;
}
