export function userMessage(uuid: string, text: string, images: object[] = []): object {
  const content = [...images, { type: 'text', text }];
  // Without `client_composed`, a text that starts with a slash would run as a command.
  return {
    type: 'user',
    uuid,
    client_composed: true,
    parent_tool_use_id: null,
    message: { role: 'user', content },
  };
}
