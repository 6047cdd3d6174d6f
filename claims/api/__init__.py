"""What Python callers use. Each part imports its libraries when it is called, so `import claims` stays quick."""
