/* Built with optimisation, so that no frame pointer helps a debugger across the fault. */
#define KEPT __attribute__((noipa))

KEPT static int fault_leaf(const int *pointer, int bias) {
    return *pointer + bias; /* @leaf */
}

KEPT int fault_segv(int depth) {
    return fault_leaf(0, depth) + 1; /* @segv */
}
