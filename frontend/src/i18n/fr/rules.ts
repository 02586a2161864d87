import type { rules as english } from "../en/rules";
import { pluralIn } from "../plural";

const plural = pluralIn("fr");

function problem(message: string): string {
  const [, place] = /at character (\d+)/.exec(message) ?? [];
  if (place) return `Le motif est incorrect au caractère ${place}.`;
  return message.includes("too complex")
    ? "C’est trop complexe pour être cherché rapidement. Raccourcissez-le."
    : `Cette valeur est refusée (${message.replace(/\.$/, "")}).`;
}

export const rules: typeof english = {
  rules: {
    title: "Règles",
    intro:
      "Les règles trient les articles dès leur arrivée, pour toutes vos applis. Elles ne suppriment rien.",
    none: "Aucune règle pour l’instant",
    noneText:
      "Marquez les publicités comme lues, enregistrez les longs formats, ou étiquetez vos sujets préférés.",
    create: "Nouvelle règle",
    edit: "Modifier la règle",
    delete: "Supprimer la règle",
    deleted: (name) => `Règle « ${name} » supprimée`,
    isOn: (name) => `Utiliser « ${name} »`,
    name: "Nom",
    scope: "S’applique à",
    scopes: { feeds: "Tous les flux", saved: "Pages que vous enregistrez", folder: "Dossiers", feed: "Flux" },
    gone: "Un flux ou dossier disparu",
    missing: {
      scope: "Son flux ou son dossier a disparu : elle ne retient plus rien.",
      label: "Son étiquette a été supprimée.",
    },
    when: "Si",
    match: "Conditions à remplir",
    matches: { all: "Toutes", any: "Au moins une" },
    joins: { all: " et ", any: " ou " },
    everything: "Tous les articles",
    addCondition: "Ajouter une condition",
    field: (number) => `Champ de la condition ${number}`,
    test: (number) => `Test de la condition ${number}`,
    value: (number) => `Valeur de la condition ${number}`,
    remove: (number) => `Retirer la condition ${number}`,
    fields: {
      title: "Titre",
      text: "Texte",
      title_or_text: "Titre ou texte",
      author: "Auteur",
      url: "Adresse",
      tags: "Mots-clés",
      length: "Durée",
    },
    operators: { contains: "contient", matches: "suit le motif", longer_than: "dépasse" },
    negated: { contains: "ne contient pas", matches: "ne suit pas le motif", longer_than: "ne dépasse pas" },
    examples: { contains: "sponsorisé, bon plan", matches: "^\\d+ (astuces|idées)", longer_than: "minutes" },
    addressExample: "/podcast/, example.com",
    hints: {
      contains:
        "Séparez les variantes par des virgules. Casse et accents sont ignorés, et crypto* trouve aussi les mots plus longs.",
      matches: "Les motifs sont des expressions régulières RE2, et ignorent la casse.",
    },
    quoted: (text) => `« ${text} »`,
    minutes: (count) => `${count} min`,
    problem,
    do: "Alors",
    actions: {
      mark_read: "Marquer comme lu",
      favorite: "Ajouter aux favoris",
      save: "Enregistrer pour plus tard",
      notify: "Me prévenir",
    },
    label: "Ajouter une étiquette",
    labelName: "Étiquette",
    labelled: (name) => `Étiquette « ${name} »`,
    noAction: "Choisissez au moins une action.",
    notifyHint: "Les notifications vont là où vous l’avez indiqué dans les réglages, sous Notifications.",
    preview: "Aperçu",
    previewHint: "Les articles retenus s’afficheront ici pendant la saisie.",
    previewEmpty: "Il n’y a pas encore d’article ici.",
    matched: (count, examined) => `${count} sur les ${examined} plus récents`,
    andMore: plural("et # autre", "et # autres"),
    applyToo: "L’appliquer aussi aux articles déjà présents",
    apply: "Appliquer aux articles présents",
    applyWarning: "Cela vaut pour tous les articles retenus, même anciens, et ne peut pas être annulé.",
    applyNow: "Appliquer",
    applying: "Application d’une règle",
    applied: plural("La règle a retenu # article", "La règle a retenu # articles"),
    stopped: "La règle a changé : son application est arrêtée",
  },
  searches: {
    title: "Recherches gardées",
    one: "Recherche gardée",
    keep: "Garder cette recherche",
    edit: "Modifier la recherche",
    delete: "Retirer de la barre latérale",
    deleted: (name) => `Recherche « ${name} » retirée`,
    name: "Nom",
    words: "Rechercher",
    empty: "Les articles correspondants s’afficheront ici dès leur arrivée.",
    lost: plural("# recherche gardée disparaît aussi.", "# recherches gardées disparaissent aussi."),
    within: (place) => `Cherche dans ${place}.`,
  },
};
