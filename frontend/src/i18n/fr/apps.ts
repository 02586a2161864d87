const addAccount = (type: string) => `Ajoutez un compte de type « ${type} », puis saisissez :`;

export const apps = {
  apps: {
    kinds: {
      "app-password": {
        title: "Mots de passe d’application",
        intro:
          "Lisez sur votre téléphone, dans votre terminal ou sur votre liseuse. Donnez à chaque application son mot de passe, valable jusqu’à sa révocation.",
        name: "Nom (facultatif)",
        create: "Créer un mot de passe",
        ready: (name: string) => `Le mot de passe pour « ${name} » est prêt`,
      },
      "api-token": {
        title: "Jetons d’API",
        intro: "Pour vos propres scripts. Un jeton agit en votre nom jusqu’à sa révocation.",
        name: "Nom du jeton",
        create: "Créer un jeton",
        ready: (name: string) => `Le jeton « ${name} » est prêt`,
      },
    },
    app: "Application",
    forFeeds: "Flux",
    forSaved: "Pages enregistrées",
    shownOnce: "Copiez-le maintenant : il n’est affiché qu’une fois.",
    address: "Adresse du serveur",
    clientIdAndSecret: "ID client et secret client",
    anyClient: "N’importe quels ID et secret client conviennent.",
    config: "Configuration",
    token: "Jeton",
    example: "Exemple : vos articles non lus",
    onlyHere:
      "Cette adresse ne vaut que sur cet ordinateur. Sur un autre appareil, utilisez le nom ou l’adresse réseau du serveur.",
    copy: (what: string) => `Copier : ${what}`,
    copied: "Copié.",
    notCopied: "Le navigateur a refusé la copie. Le texte est sélectionné : copiez-le à la main.",
    done: "Terminé",
    created: (when: string) => `Créé ${when}`,
    neverUsed: "Jamais utilisé",
    revoke: "Révoquer",
    revoked: (name: string) => `« ${name} » est révoqué.`,
    clients: {
      netNewsWire: { name: "NetNewsWire", steps: addAccount("FreshRSS") },
      reeder: { name: "Reeder", steps: addAccount("FreshRSS") },
      readYou: { name: "ReadYou", steps: addAccount("FreshRSS") },
      capyReader: { name: "Capy Reader", steps: addAccount("FreshRSS") },
      feedMe: { name: "FeedMe", steps: addAccount("FreshRSS") },
      newsPlus: { name: "News+", steps: "Installez son extension Google Reader, puis connectez-vous avec :" },
      newsboat: {
        name: "newsboat",
        steps: "Ajoutez ces lignes à ~/.newsboat/config, ou à ~/.config/newsboat/config :",
      },
      googleReader: { name: "Autre application Google Reader", steps: addAccount("Google Reader") },
      fever: {
        name: "Application Fever",
        steps: "Ajoutez un compte de type « Fever ». En guise d’adresse e-mail, donnez le nom d’utilisateur.",
      },
      wallabagAndroid: {
        name: "wallabag pour Android",
        steps: "Saisissez ceci dans ses paramètres de connexion.",
      },
      wallabagIos: { name: "wallabag pour iOS", steps: "Saisissez ceci quand l’application le demande." },
      wallabagger: { name: "Wallabagger", steps: "Saisissez ceci dans les options de l’extension." },
      koReader: {
        name: "KOReader",
        steps: "Saisissez ceci dans les réglages du serveur du module Wallabag.",
      },
    },
  },
};
