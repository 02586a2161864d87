"""The SMTP and LMTP listeners. They only ever store mail, so they are no relay."""
