/** Keeps what the model's server said, in its own words. */
const quoting = (text: string) => (message: string) => {
  const said = / It said: (.+)/.exec(message)?.[1];
  return said ? `${text} Sa réponse : ${said}` : text;
};

export const modelErrors = {
  MODEL_UNREACHABLE: quoting(
    "Le serveur du modèle est injoignable. L’administrateur peut vérifier SUMMARY_URL.",
  ),
  MODEL_TOO_SLOW: quoting(
    "Le modèle n’a pas répondu à temps. L’administrateur peut augmenter SUMMARY_TIMEOUT.",
  ),
  MODEL_KEY_REFUSED: quoting(
    "Le serveur du modèle refuse la clé. L’administrateur peut vérifier SUMMARY_API_KEY.",
  ),
  MODEL_NOT_FOUND: quoting(
    "Le serveur ne connaît pas cette adresse ou ce modèle. L’administrateur peut vérifier SUMMARY_URL et SUMMARY_MODEL.",
  ),
  MODEL_OVER_QUOTA: quoting("Le serveur du modèle reçoit trop de requêtes, ou son quota est épuisé."),
  MODEL_BUSY: quoting("Le serveur du modèle est occupé, ou démarre encore."),
  MODEL_REFUSED: quoting("Le serveur du modèle a refusé la demande."),
  MODEL_INCOMPATIBLE: quoting(
    "La réponse n’est pas celle d’un serveur compatible OpenAI. L’administrateur peut vérifier SUMMARY_URL.",
  ),
  MODEL_OUT_OF_ROOM: quoting(
    "Le modèle a épuisé sa place à réfléchir. L’administrateur peut augmenter SUMMARY_CONTEXT_TOKENS, ou choisir un modèle sans raisonnement.",
  ),
  MODEL_SILENT: quoting("Le modèle a donné une réponse vide."),
};

export const summaries = {
  summaries: {
    ask: "Résumer",
    title: "Résumé",
    generated: (model: string) => `Généré par ${model}. Il peut contenir des erreurs.`,
    partial: "Il ne couvre que le début de ce long article.",
    cutOff: "Le modèle s’est arrêté avant la fin.",
    outdated: "Le texte de l’article a changé depuis ce résumé.",
    showOutdated: "Afficher l’ancien résumé",
    waiting: "En attente du modèle…",
    writing: "Résumé en cours. Vous pouvez continuer à lire.",
    failed: "Le résumé n’a pas pu être fait.",
    again: "Résumer à nouveau",
    remove: "Supprimer le résumé",
    cancel: "Annuler",
    dismiss: "Ignorer",
    settings: "Résumés",
    intro: "Le titre et le texte d’un article ne sont envoyés à ce modèle que si vous en demandez le résumé.",
    at: (host: string) => `sur ${host}`,
    untried: "Pas encore utilisé",
    worked: (when: string) => `Dernière réponse : ${when}`,
    broke: (when: string) => `Dernier échec : ${when}`,
    off: "Les résumés sont désactivés",
    offText:
      "Aucun article ne quitte ce serveur. Pour les activer, indiquez dans SUMMARY_URL et SUMMARY_MODEL un serveur compatible OpenAI, comme Ollama ou llama.cpp.",
  },
};
