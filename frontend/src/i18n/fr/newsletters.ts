import { pluralIn } from "../plural";

const plural = pluralIn("fr");

export const newsletters = {
  newsletters: {
    kind: "Newsletter",
    lastMail: (when: string) => `Dernier message : ${when}`,
    optionsFor: (name: string) => `Options de ${name}`,
    addresses: {
      title: "Vos adresses",
      intro:
        "Inscrivez-vous à des newsletters avec l’une de ces adresses, et lisez-les ici. Quiconque la connaît peut y écrire : révoquez celle qui attire du spam.",
      off: "Ce serveur ne fournit pas d’adresses. Il peut lire les newsletters dans votre boîte aux lettres.",
      offForAdmin:
        "Pour fournir des adresses, définissez NEWSLETTER_DOMAIN et NEWSLETTER_SMTP_PORT sur le serveur. Une boîte aux lettres n’en a pas besoin.",
      name: "Nom (facultatif)",
      newName: "Nom",
      defaultName: "Newsletters",
      create: "Créer une adresse",
      created: (name: string) => `L’adresse « ${name} » est prête.`,
      unused: "Aucun message pour l’instant",
      rename: "Renommer",
      revokeTitle: (name: string) => `Révoquer « ${name} » ?`,
      revokeText:
        "Le courrier envoyé à cette adresse sera refusé, définitivement. Les messages reçus restent.",
    },
    mailboxes: {
      title: "Boîtes aux lettres",
      intro:
        "Leafpost peut relever un dossier de votre messagerie toutes les cinq minutes, par IMAP. Il n’y supprime rien et n’y marque rien comme lu.",
      add: "Ajouter une boîte",
      edit: "Modifier la boîte",
      check: "Relever maintenant",
      remove: "Retirer",
      removed: (name: string) => `La boîte ${name} n’est plus relevée. Les messages reçus restent.`,
      checking: "Relève en cours…",
      checked: (when: string) => `Dernière relève : ${when}.`,
      skipped: plural(
        "# message trop volumineux ou illisible n’est que dans la boîte.",
        "# messages trop volumineux ou illisibles ne sont que dans la boîte.",
      ),
      needsPassword: "Son mot de passe n’a pas suivi. Modifiez la boîte pour le saisir à nouveau.",
      host: "Serveur IMAP",
      port: "Port",
      wrongPort: "Un port est un nombre entre 1 et 65535.",
      security: "Chiffrement",
      username: "Nom d’utilisateur",
      password: "Mot de passe",
      passwordHint:
        "Beaucoup de fournisseurs demandent un mot de passe d’application. Il est conservé chiffré.",
      keptPassword: "Laissez vide pour garder celui qui est enregistré.",
      folder: "Dossier",
      folderHint: "De préférence un dossier réservé aux newsletters. Ses 100 derniers messages sont repris.",
      listsOnly: "Ne prendre que le courrier des listes de diffusion",
    },
    senders: {
      title: "Expéditeurs",
      intro: "Chacun est un flux. Si vous quittez ce flux, son courrier est refusé dès le lendemain.",
      none: "Rien n’est encore arrivé. Chaque expéditeur deviendra un flux.",
      left: (refused: number) =>
        refused
          ? plural("Flux quitté. # message refusé", "Flux quitté. # messages refusés")(refused)
          : "Flux quitté",
      follow: "Suivre à nouveau",
      unsubscribe: "Se désinscrire",
      unsubscribed: "Désinscription faite",
      byOneClick: (name: string) => `Demander à ${name} de ne plus rien envoyer`,
      byPage: (name: string) => `Ouvrir la page de désinscription de ${name}`,
      byMail: (name: string) => `Écrire à ${name} pour se désinscrire`,
      asked: (name: string) => `${name} a reçu votre demande de désinscription.`,
      openPage: "Ouvrir sa page",
    },
  },
};
