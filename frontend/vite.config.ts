import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = process.env.TILEWISE_URL ?? "http://127.0.0.1:8000";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../backend/tilewise/web",
    emptyOutDir: true,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 2000, // Swagger UI comes as one file, and only /docs loads it
    rolldownOptions: { input: ["index.html", "docs.html"] },
  },
  // The Host header is kept so that it matches the Origin header, which the API checks.
  server: { proxy: { "^/(api/|openapi.json)": { target: server, changeOrigin: false } } },
});
