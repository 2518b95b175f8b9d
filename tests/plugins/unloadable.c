/* A library that exports ENTRY, which calls CALLS. The build chooses what is wrong with it. */
int CALLS(void);
__attribute__((visibility("default"))) int ENTRY(void);

int ENTRY(void)
{
    return CALLS();
}
