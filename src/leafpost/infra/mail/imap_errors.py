"""Why a mailbox could not be read. No message quotes the server, which may be any service at all."""

from leafpost.domain.errors import RemoteError


class MailboxError(RemoteError):
    code = "MAILBOX_FAILED"
    message = "The server broke off, or did not answer as an IMAP server does."


class MailboxUnreachableError(MailboxError):
    code = "MAILBOX_UNREACHABLE"
    message = "The server took no connection. Check its name and its port."


class MailboxSilentError(MailboxError):
    code = "MAILBOX_SILENT"
    message = "The server did not answer in time. Port 993 usually takes TLS, and 143 STARTTLS."


class MailboxNotEncryptedError(MailboxError):
    code = "MAILBOX_NOT_ENCRYPTED"
    message = "No encrypted connection could be made. Port 993 usually takes TLS, and 143 STARTTLS."


class MailboxCertificateError(MailboxError):
    code = "MAILBOX_CERTIFICATE"

    def __init__(self, cause: str) -> None:
        super().__init__(f"The server's certificate is not trusted: {cause.rstrip('.')}.")


class MailboxLoginError(MailboxError):
    code = "MAILBOX_LOGIN_REFUSED"
    message = "The server refused the user name or the password. Many providers ask for an app password."


class MailboxFolderError(MailboxError):
    code = "MAILBOX_FOLDER_NOT_FOUND"
    message = "The mailbox has no folder of this name."
