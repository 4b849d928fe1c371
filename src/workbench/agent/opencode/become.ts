/** Replaces this process, so that signals, the terminal and the exit code are the program's own. */
export function become(program: string, args: string[], env: NodeJS.ProcessEnv): never {
  // The images have Node 24; the types are those of the oldest Node that the host may have.
  const { execve } = process as unknown as { execve(file: string, args: string[], env: NodeJS.ProcessEnv): never };
  return execve(program, [program, ...args], env);
}
