import { pluralIn } from "../plural";

const plural = pluralIn("fr");

export const forms = {
  forms: {
    title: "Formulaires de vos sites",
    intro: "Ce que vos visiteurs envoient est conservé ici, et transmis par e-mail.",
    none: "Recevez vos formulaires par e-mail",
    noneText:
      "Un simple formulaire HTML suffit. Si votre serveur de courrier est en panne, les messages attendent ici.",
    steps: {
      init: "1. Sur le serveur, créez un fichier de configuration",
      check: "2. Modifiez-le, puis envoyez-vous un essai",
      serve: "3. Redémarrez avec ce fichier, et revenez chercher le HTML",
    },
    types: {
      contact: "Contact",
      feedback: "Avis",
      newsletter: "Lettre d’information",
      generic: "Champs libres",
    },
    removed: "Retiré de la configuration",
    to: (recipients: string) => `vers ${recipients}`,
    counts: {
      sent: plural("# envoyé", "# envoyés"),
      waiting: plural("# en attente", "# en attente"),
      refused: plural("# refusé", "# refusés"),
    },
    subscribers: plural("# abonné", "# abonnés"),
    nothingYet: "Rien reçu pour l’instant",
    exportSubscribers: (form: string) => `Télécharger les abonnés de ${form} en CSV`,
    showSnippet: "HTML pour votre site",
    snippet: "Formulaire HTML",
    address: "Adresse, pour un script",
    origins: (origins: string) => `Il accepte les messages des pages de ${origins}.`,
    anyOrigin: "Il accepte les messages de tous les sites.",
    noOrigin:
      "Aucun site ne peut encore l’utiliser : ajoutez le vôtre à allowed_origins dans la configuration.",
    submissions: "Messages reçus",
    form: "Formulaire",
    allForms: "Tous",
    delivery: "Envoi",
    anyState: "Tous",
    states: { sent: "Envoyé", waiting: "En attente", refused: "Refusé" },
    export: "Télécharger les messages en CSV",
    noSubmissions: "Aucun message pour l’instant",
    noSubmissionsText: "Collez le HTML d’un formulaire dans votre site, et envoyez-vous un message.",
    noMatch: "Aucun message ici",
    showAll: "Tout afficher",
    attempts: plural("# tentative.", "# tentatives."),
    nextAttempt: (when: string) => `Prochain essai ${when}.`,
    soon: "dans un instant",
    refusedAdvice: "Il ne repartira que si vous réessayez.",
    retry: { sent: "Renvoyer", waiting: "Relancer", refused: "Réessayer" },
    retrying: "Le message est en cours de renvoi.",
    delete: "Supprimer",
    deleted: "Message supprimé.",
    newest: "Les plus récents",
    older: "Plus anciens",
  },
};
