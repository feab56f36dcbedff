import type { Answer } from '../../core/adapter/contract.ts';
import type { MissionView, ShipView } from '../../core/engine/snapshot.ts';
import type { TranscriptPage } from '../../core/state/transcript-event.ts';
import type { MissionAction, MissionRef } from '../present/mission-actions.ts';

/** What a page may ask of the extension, over JSON-RPC. */
export type Calls = Record<string, (args: never) => unknown>;

/** The extension pushes what a page shows as this notification. A page asks for it with `ready`. */
export const SHOW = 'show';

export interface MissionModel {
  ref: MissionRef;
  /** Absent once the mission has left the fleet. */
  mission?: MissionView;
  actions: MissionAction[];
  /** Whether the ship that ran it last is out of quota. */
  shipIsOut: boolean;
  /** How many line comments have not been sent. */
  unsent: number;
  trusted: boolean;
}

export type MissionCalls = {
  /** The page of the transcript that ends at a byte offset; by default, its last. */
  read: (args: { before?: number }) => TranscriptPage;
  /** The page that starts at a byte offset, as soon as there is one. */
  next: (args: { from: number }) => TranscriptPage;
  /** Steers a live mission and resumes any other. */
  send: (args: { message: string }) => void;
  answer: (args: { requestId: string; answer: Answer; always?: boolean }) => void;
  act: (args: { action: MissionAction }) => void;
  openFile: (args: { path: string; line?: number }) => void;
};

export interface Attachment {
  kind: 'file' | 'selection' | 'problem' | 'image';
  label: string;
  /** An image's path. For the other kinds, the text that joins the brief. */
  content: string;
}

export interface NewMissionModel {
  folder: string;
  /** The fleet's name, when the workspace has several. */
  fleetName?: string;
  ships: ShipView[];
  start?: { branch?: string; uncommitted: boolean };
  /** Whether `takeOffered` has anything to give. */
  hasOffered: boolean;
}

export interface Draft {
  brief: string;
  ship?: string;
  model?: string;
  attachments: Attachment[];
}

export type NewMissionCalls = {
  /** What was selected or clicked when the command ran. Each is handed over once. */
  takeOffered: (args: object) => Attachment[];
  pickFiles: (args: object) => Attachment[];
  pickProblems: (args: object) => Attachment[];
  saveImage: (args: { type: string; base64: string }) => Attachment[];
  submit: (draft: Draft) => void;
};
