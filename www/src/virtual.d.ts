declare module "virtual:report-template" {
  const template: string;
  export default template;
}
