/** The package's typed entry point needs Node; this is the same function, built for browsers. */
declare module "swagger-ui-dist/swagger-ui-es-bundle.js" {
  export { SwaggerUIBundle as default } from "swagger-ui-dist";
}
