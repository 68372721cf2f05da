// A program with nothing of its own, to show what the probe sees on this machine.
int main() {}
