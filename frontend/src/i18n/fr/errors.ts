import type { Messages } from "../en";

const say = (text: string) => () => text;

/** Where one code covers many causes, only the server's own words name the cause. */
const withCause = (text: string) => (cause: string) => `${text} (${cause.replace(/\.$/, "")}).`;

export const errors: Messages["errors"] = {
  UNREACHABLE: say("Leafpost est injoignable pour le moment."),
  SHARE_NOT_FOUND: say("Cette étiquette n’est pas publiée."),
  SUMMARIES_OFF: say("Ce serveur n’a pas de modèle pour les résumés."),
  NOTHING_TO_SUMMARISE: say("Cet article n’a pas de texte à résumer."),
  TOO_MANY_SUMMARIES: say("Vous attendez déjà trop de résumés. Réessayez quand l’un d’eux sera prêt."),
  BROWSER_FULL: say("Ce navigateur n’a plus de place pour enregistrer la modification."),
  UNAUTHENTICATED: say("Connectez-vous pour continuer."),
  INVALID_CREDENTIALS: say("Le nom ou le mot de passe est incorrect."),
  USERNAME_TAKEN: say("Un compte porte déjà ce nom."),
  SETUP_LINK_INVALID: say("Ce lien d’installation est incorrect ou a déjà servi."),
  REGISTRATION_CLOSED: say("Ce serveur n’accepte pas de nouveaux comptes."),
  TOO_MANY_ATTEMPTS: (message) => `Trop de tentatives. Réessayez dans ${/\d+/.exec(message)?.[0] ?? 60} s.`,
  NOT_FOUND: say("Il n’y a rien ici."),
  ARTICLE_NOT_FOUND: say("Cet article n’existe plus."),
  LABEL_ALREADY_EXISTS: say("Une étiquette porte déjà ce nom."),
  LABEL_NOT_FOUND: say("Cette étiquette n’existe plus."),
  HIGHLIGHT_NOT_FOUND: say("Ce surlignage n’existe plus."),
  UNKNOWN_FORMAT: withCause("Ce fichier n’est pas un export reconnu"),
  FEED_NOT_FOUND: say("Ce flux n’existe plus."),
  CATEGORY_NOT_FOUND: say("Ce dossier n’existe plus."),
  JOB_NOT_FOUND: say("Cette tâche n’existe plus."),
  SESSION_NOT_FOUND: say("Cette session est déjà terminée."),
  KEY_NOT_FOUND: say("Ce mot de passe ou ce jeton est déjà révoqué."),
  TOO_MANY_KEYS: say("Ce compte a trop de mots de passe d’application et de jetons. Révoquez-en un d’abord."),
  CATEGORY_ALREADY_EXISTS: say("Vous avez déjà un dossier de ce nom."),
  FEED_ALREADY_EXISTS: say("Vous suivez déjà ce flux."),
  FEED_DISABLED: say("Ce flux est en pause. Reprenez-le d’abord."),
  FEED_BUSY: say("Ce flux est déjà en cours d’actualisation."),
  NO_FEED_FOUND: say("Cette page n’indique aucun flux, et son site n’en a pas aux adresses habituelles."),
  JOB_RUNNING: say("Ces articles sont encore en cours de marquage."),
  STALE_REVISION: say("Ces réglages ont été modifiés ailleurs. Réessayez."),
  STORAGE_FULL: say("Le disque du serveur est plein : rien n’a été enregistré, et rien n’est perdu."),
  DATABASE_UNAVAILABLE: say("La base de données est indisponible. Réessayez dans un instant."),
  SERVICE_UNAVAILABLE: say("Le service est indisponible. Réessayez dans un instant."),
  VALIDATION_ERROR: withCause("Cette demande n’est pas valide"),
  INVALID_FEED: withCause("Ce n’est pas un flux lisible"),
  INVALID_OPML: withCause("Ce n’est pas un fichier OPML lisible"),
  OPML_TOO_LARGE: withCause("Ce fichier OPML est trop grand"),
  UNSUPPORTED_REMOTE_CONTENT: withCause("Cette adresse n’est ni une page ni un flux"),
  REMOTE_FETCH_FAILED: withCause("Cette adresse n’a pas pu être chargée"),
  FEED_FETCH_FAILED: withCause("Ce flux n’a pas pu être chargé"),
  SUBMISSION_NOT_FOUND: say("Ce message n’existe plus."),

  DESTINATION_NOT_FOUND: say("Cette destination n’existe plus."),
  TOO_MANY_DESTINATIONS: say("Vous avez atteint le nombre maximal de destinations. Supprimez-en une."),
  PUSH_SUBSCRIPTION_GONE: say("Ce navigateur ne reçoit plus les notifications. Réactivez-les sur celui-ci."),

  // Why a feed's last check failed.
  dns: say("Le nom du site est introuvable (DNS)."),
  connection: say("La connexion au site a échoué."),
  tls: withCause("Aucune connexion sécurisée n’a pu être établie"),
  timeout: say("Le site a mis trop de temps à répondre."),
  proxy: say("Le proxy sortant n’a pas pu joindre le site."),
  redirects: say("Le site redirige en boucle, ou vers une adresse invalide."),
  "refused-address": withCause("Ce serveur n’a pas le droit de joindre cette adresse"),
  "invalid-address": say("Ce n’est pas une adresse http ou https valide."),
  "invalid-feed": withCause("Ce n’est pas un flux lisible"),
  "too-large": withCause("La réponse du site est trop grande"),
  "cut-short": say("La réponse du site a été interrompue."),
  "bad-answer": say("La réponse du site n’est pas du HTTP valide."),
  "bad-encoding": say("La réponse compressée du site est illisible."),
  "http-401": say("Le site demande un identifiant et un mot de passe, ou a refusé les vôtres (HTTP 401)."),
  "http-403": say("Le site a refusé l’accès (HTTP 403)."),
  "http-404": say("Le site n’a rien à cette adresse (HTTP 404)."),
  "http-410": say("Le site indique que cette adresse a disparu pour de bon (HTTP 410)."),
  "http-429": say("Le site reçoit trop de requêtes (HTTP 429)."),
  ...Object.fromEntries(
    [500, 502, 503, 504].map((status) => [`http-${status}`, say(`Le site est en panne (HTTP ${status}).`)]),
  ),
};

export const fieldErrors: Messages["fieldErrors"] = {
  current_password: "Ce n’est pas votre mot de passe actuel.",
  email: "Saisissez une adresse e-mail valide.",
  icon: "Une icône est un émoji ou l’adresse http(s) d’une image.",
};
