export const suggestions = {
  suggestions: {
    subtitle: "Non lus, et proches de vos favoris",
    another: "Nouveau tirage",
    markThese: "Marquer ceux-ci comme lus",
    marked: "Suggestions marquées comme lues.",
    reasons: {
      words: (title: string) => `Comme «\u00a0${title}\u00a0»`,
      tags: (title: string) => `Mêmes mots-clés que «\u00a0${title}\u00a0»`,
      category: (title: string) => `Dans le même dossier que «\u00a0${title}\u00a0»`,
    },
    noFavourites: "Dites ce que vous aimez",
    noFavouritesText:
      "Mettez quelques articles en favoris, et les non lus qui leur ressemblent viendront ici. Le calcul se fait sur votre serveur, à partir de vos seuls articles.",
    none: "Rien de proche de vos favoris",
    noneText:
      "Aucun article non lu ne partage leurs mots, leurs mots-clés ou leurs dossiers. Les nouveaux articles et favoris comptent aussitôt.",
  },
  digests: {
    title: "Sélection par e-mail",
    intro: "Des suggestions et le meilleur de vos non lus. S’il n’y a rien de nouveau, rien n’est envoyé.",
    noSmtp:
      "Ce serveur n’a pas de compte pour envoyer du courrier\u00a0: aucune sélection ne part. Son responsable peut ajouter une table [smtp] au fichier de configuration.",
    noBaseUrl:
      "BASE_URL n’est pas défini sur ce serveur\u00a0: les liens vers Leafpost ne fonctionnent que sur le serveur lui-même.",
    noAddress: "Votre compte n’a pas encore d’adresse e-mail. Il en faut une.",
    email: "Adresse e-mail",
    frequency: "Fréquence",
    frequencies: { never: "Jamais", daily: "Jour", weekly: "Semaine", monthly: "Mois" },
    day: "Jour d’envoi",
    firstOfMonth: (weekday: string) => `Premier ${weekday} du mois`,
    hour: "Heure",
    timeZone: "Fuseau horaire",
    ofDevice: (zone: string) => `Automatique (${zone})`,
    saved: "Réglages de la sélection enregistrés.",
    delivery: "Envoi",
    off: "La sélection est désactivée.",
    next: (moment: string) => `La prochaine sélection est prévue le ${moment}.`,
    confirmation: {
      needed: (email: string) => `Rien n’est envoyé à ${email} tant que cette adresse n’est pas confirmée.`,
      asked: (email: string) => `Ouvrez le lien envoyé à ${email}. Les envois commenceront ensuite.`,
    },
    ask: { needed: "Envoyer le lien", asked: "Renvoyer le lien" },
    sample: "Envoyer un exemple",
    kinds: { digest: "Dernière sélection", sample: "Exemple", confirmation: "Lien de confirmation" },
    statuses: {
      waiting: "Envoi en cours",
      retrying: "Nouvel essai prévu",
      sent: "Envoi réussi",
      refused: "Envoi refusé",
      empty: "Rien de nouveau",
      dropped: "Envoi annulé",
    },
  },
};
