CFLAGS = -g

expenses: expenses.c
