/** A piece of a file that the host is to keep. It follows the pieces before it, unless it is the first. */
export interface FilePiece {
  /** A relative path, which the host must check. */
  file: string;
  /** In base64. */
  data: string;
  isFirst: boolean;
}

/** Takes the pieces of the files that runs leave. */
export type Keeper = (piece: FilePiece) => void;
