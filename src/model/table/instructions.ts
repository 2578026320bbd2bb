export interface TableInstruction {
  id: string;
  text: string;
}
