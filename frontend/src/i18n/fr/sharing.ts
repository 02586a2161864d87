import { pluralIn } from "../plural";

const plural = pluralIn("fr");

export const sharing = {
  sharing: {
    share: "Partager",
    title: (label: string) => `Partager « ${label} »`,
    intro:
      "Quiconque a l’adresse voit le nom et la description de cette étiquette, ainsi que le titre, le lien et un extrait de chaque article qui la porte, maintenant ou plus tard. Votre nom n’apparaît pas.",
    status: { published: "Publiée", paused: "En pause" },
    paused:
      "Un import a complété cette étiquette : elle n’est pas publique pour le moment. Parcourez-la, puis publiez-la.",
    highlights: "Montrer mes surlignages",
    notes: "Montrer mes notes",
    shown: plural("# article est visible.", "# articles sont visibles."),
    wouldShow: plural("# article serait visible.", "# articles seraient visibles."),
    withoutText: plural(
      "# ne montre que son titre et son lien : son texte vient de votre navigateur ou d’un import, peut-être d’un espace privé.",
      "# ne montrent que leur titre et leur lien : leur texte vient de votre navigateur ou d’un import, peut-être d’un espace privé.",
    ),
    withheld: plural("# reste privé :", "# restent privés :"),
    reasons: {
      mail: plural("# newsletter ou message de formulaire", "# newsletters ou messages de formulaire"),
      credentials: plural(
        "# d’un flux qui demande des identifiants",
        "# de flux qui demandent des identifiants",
      ),
      secret_feed: plural(
        "# d’un flux dont l’adresse semble contenir un secret",
        "# de flux dont l’adresse semble contenir un secret",
      ),
      local_link: plural("# d’un site sur un réseau privé", "# de sites sur un réseau privé"),
      secret_link: plural(
        "# dont le lien contient un mot de passe ou une clé",
        "# dont le lien contient un mot de passe ou une clé",
      ),
    },
    page: "Page",
    feed: "Flux Atom",
    lost: "Ce serveur ne peut plus lire l’adresse. Créez-en une nouvelle.",
    open: "Ouvrir",
    publish: "Publier",
    renew: "Nouvelle adresse",
    renewed: "L’étiquette a une nouvelle adresse. L’ancienne ne fonctionne plus.",
    stop: "Ne plus partager",
    stopped: (label: string) => `« ${label} » n’est plus partagée.`,
    list: "Étiquettes partagées",
    listIntro:
      "Chacune a une page et un flux à une adresse secrète. Les moteurs de recherche sont priés de les ignorer.",
    counts: (shown: number, withheld: number) =>
      plural("# visible", "# visibles")(shown) +
      (withheld ? plural(", # privé", ", # privés")(withheld) : ""),
    manage: "Gérer",
    none: "Rien n’est partagé",
    noneText:
      "Pour publier une liste de lecture, donnez une étiquette à ses articles, puis choisissez Partager dans le menu de l’étiquette.",
    publicLabel: (label: string) => `${label} (publique)`,
  },
};
