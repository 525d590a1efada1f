test_programs += {'tool-conventions': files('conventions.c')}
