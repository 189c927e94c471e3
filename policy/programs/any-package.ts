/** In a hold on an install, the word that stands for one package or more. No package can have this name. */
export const ANY_PACKAGE = '<package>';
