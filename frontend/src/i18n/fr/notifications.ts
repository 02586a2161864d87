export const notifications = {
  notifications: {
    destinations: "Où recevoir les notifications",
    destinationsIntro:
      "Chaque destination est avertie pour les flux choisis et les règles. Les articles arrivés ensemble ne font qu’une notification.",
    kinds: {
      ntfy: {
        name: "ntfy",
        add: "Ajouter un sujet ntfy",
        address: "Adresse du sujet",
        addressHint:
          "Abonnez-vous au même sujet dans l’application ntfy. Sur un serveur public, choisissez un nom impossible à deviner.",
        example: "https://ntfy.sh/mon-sujet-secret",
      },
      webhook: {
        name: "Webhook",
        add: "Ajouter un webhook",
        address: "Adresse du webhook",
        addressHint: "Il reçoit les nouveaux articles en JSON, par une requête POST signée.",
        example: "https://example.org/hooks/leafpost",
      },
    },
    push: {
      start: "Notifier ce navigateur",
      started: "Ce navigateur recevra les notifications.",
      here: "Ce navigateur, jusqu’à la déconnexion",
      elsewhere: "Un autre navigateur",
      insecure: "Un navigateur ne peut être notifié que si Leafpost est servi en HTTPS.",
      unsupported:
        "Ce navigateur ne peut pas être notifié. Sur iPhone ou iPad, ajoutez d’abord Leafpost à l’écran d’accueil.",
      blocked:
        "Ce navigateur bloque les notifications de Leafpost. Autorisez-les dans ses réglages, puis rechargez la page.",
      noService:
        "Le navigateur n’a pas pu joindre son service de notifications. Les fenêtres privées et certains navigateurs n’en ont pas.",
    },
    name: "Nom (facultatif)",
    token: "Jeton d’accès (facultatif)",
    tokenHint: "Pour un sujet protégé. Il commence par tk_.",
    tokenKept: "Laissez vide pour le conserver. Avec une nouvelle adresse, saisissez-le de nouveau.",
    addressKept: (host: string) =>
      `Laissez vide pour conserver l’adresse sur ${host}, qui est gardée secrète.`,
    secret: "Secret de signature",
    secretIntro:
      "Donnez ce secret au destinataire pour qu’il vérifie la signature de chaque requête. Il n’est affiché que maintenant.",
    test: "Tester",
    tested: (name: string) => `Un essai a été envoyé à « ${name} ».`,
    edit: (name: string) => `Modifier ${name}`,
    remove: (name: string) => `Supprimer ${name}`,
    removed: (name: string) => `La destination « ${name} » est supprimée.`,
    unused: "Aucun envoi pour l’instant",
    delivered: (when: string) => `Dernier envoi ${when}`,
    failed: (when: string) => `Échec ${when} :`,
    needsAddress:
      "Un export ne contient aucun secret. Modifiez cette destination pour lui rendre son adresse.",
    feeds: "Flux à notifier",
    feedsIntro:
      "Chaque nouvel article de ces flux vous est signalé. Pour n’en retenir que certains, créez une règle qui vous prévient.",
    noFeeds: "Vous ne suivez encore aucun flux.",
    chooseFeed: "Choisir un flux",
    addFeed: "Ajouter",
    silence: (name: string) => `Ne plus notifier pour ${name}`,
    notifyMe: "Me notifier des nouveaux articles",
    nowhereYet: "Choisissez où dans les réglages, sous Notifications.",
  },
};
